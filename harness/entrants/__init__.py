"""An engine as a value: its launch, its limits, its build, and the identity that keys use."""

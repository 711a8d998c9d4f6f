from harness_engines.cli import main

main()

"""Which Host headers are answered. A stranger's page could point a name of its own at this machine."""

import re
import socket
from ipaddress import ip_address

_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?", re.ASCII)


class AllowedHosts:
    """`named` is the host as the user gave it, and `bound` the address that it came to."""

    def __init__(self, named: str, bound: str) -> None:
        address = ip_address(bound)
        self.is_private = address.is_loopback
        self._names = {"localhost", named.lower().removesuffix(".")}
        own = socket.gethostname().lower()
        if not self.is_private:
            self._names |= {own, own.partition(".")[0], f"{own.partition('.')[0]}.local"}
        self.shown = own if address.is_unspecified else f"[{named}]" if ":" in named else named

    def __contains__(self, header: str) -> bool:
        """Any port will do, as a tunnel changes it. So will an address, which no stranger can redirect."""
        if not (match := _HEADER.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        try:
            return ip_address(name).is_loopback or not self.is_private
        except ValueError:
            return name in self._names

"""A tableref sensor node: it measures what its host asks it to, and decides nothing."""

from time import sleep_ms

from ports import Port, Usb
from reporter import Reporter
from ticks import TICKS, now_us
from wire import VERSION, proves, random_hex, read_line, write_line

TYPE_CHECKING = False  # A board has no `typing`, and never evaluates an annotation.
if TYPE_CHECKING:
    from wifi import Client, Wifi

_MAX_CLIENTS = 3
_ANNOUNCE_US = 500_000


class Node:
    def __init__(self, name: str, key: str, wifi: Wifi | None) -> None:
        self._name, self._key, self._wifi = name, key, wifi
        self._boot = random_hex(4)
        self._usb = Usb()
        self._clients: list[Client] = []
        self._host: Port | None = None
        self._reporter: Reporter | None = None
        self._announced = now_us()

    def run(self) -> None:
        self._announce(self._usb)
        while True:
            self._listen()
            # With no host the counting goes on, and the first report to get through has it all.
            report = self._reporter.poll() if self._reporter else None
            if report and self._host:
                self._host.write(write_line(report))
            if (now_us() - self._announced) & TICKS >= _ANNOUNCE_US:
                self._announced = now_us()
                if self._host is not self._usb:
                    self._announce(self._usb)
            sleep_ms(1)

    def _listen(self) -> None:
        if self._wifi and (client := self._wifi.accept()):
            if len(self._clients) == _MAX_CLIENTS:
                self._drop(next(other for other in self._clients if other is not self._host))
            self._clients.append(client)
        self._obey(self._usb)
        for client in self._clients[:]:
            try:
                self._obey(client)
            except OSError:
                self._drop(client)

    def _drop(self, client: Client) -> None:
        client.close()
        self._clients.remove(client)
        if self._host is client:
            self._host = None

    def _obey(self, port: Port) -> None:
        for line in port.lines():
            try:
                word, fields = read_line(line)
                if word == "hello":
                    self._announce(port)
                elif word == "watch":
                    self._watch(port, fields)
                elif word == "resend" and port is self._host and self._reporter:
                    self._reporter.resend(int(fields["n"]))
            except (ValueError, KeyError):
                pass  # Noise. The host will ask again.

    def _announce(self, port: Port) -> None:
        line = f"node v={VERSION} name={self._name} boot={self._boot}"
        if port.challenge:
            line += f" challenge={port.challenge}"
        elif self._wifi and (address := self._wifi.address()):
            line += f" ip={address}"
        port.write(write_line(line))

    def _watch(self, port: Port, fields: dict[str, str]) -> None:
        if port.challenge and not proves(fields.get("proof", ""), self._key, port.challenge):
            port.write(write_line("refuse why=key"))
            return
        if self._reporter and self._reporter.session != fields["session"]:
            self._reporter.stop()
            self._reporter = self._host = None
            self._boot = random_hex(4)  # The counts begin again, and every host must know it.
        try:
            self._reporter = self._reporter or Reporter(fields, self._boot)
        except ValueError:
            port.write(write_line("refuse why=pins"))
            return
        self._reporter.hurry()
        self._host = port

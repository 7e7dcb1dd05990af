"""A host that speaks to a node line by line."""

from firmware_host.inputs.nodes.protocol import LineReader, read_message, write_line


class Terminal:
    def __init__(self, stream):
        self.stream, self._reader, self._unread = stream, LineReader(), []
        stream.settimeout(30)

    def send(self, word, **fields):
        self.stream.sendall(write_line(word, **fields))

    def next(self, *words):
        return read_message(*self._line(words))

    def fields(self, word):
        return self._line([word])[1]

    def _line(self, words):
        for _ in range(200):
            while not self._unread:
                data = self.stream.recv(4096)
                assert data, "the node hung up"
                self._unread += self._reader.feed(data)
            word, fields = self._unread.pop(0)
            if word in words:
                return word, fields
        raise AssertionError(f"no {words} line came")

    def states_until(self, condition):
        states = [self.next("state")]
        while not condition(states[-1]):
            assert len(states) < 200
            states.append(self.next("state"))
        return states

    def watch(self, session="s", **fields):
        self.send("watch", session=session, **fields)
        return self.states_until(lambda state: state.session == session)[-1]

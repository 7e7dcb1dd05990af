import io

from firmware_host.daemon.start import RunOptions
from firmware_host.inputs import Edge
from firmware_host.recording.tape import BlackBox
from firmware_host.referee.checkpoint import Checkpoint
from firmware_host.referee.referee import Referee
from firmware_host.table.loading import load_table
from tests.support import TABLE


def test_a_reel_is_changed_after_a_press_whose_timer_is_due_but_has_not_been_run():
    table = load_table(TABLE)
    start = Checkpoint(RunOptions("snails").preset(table))
    referee = Referee(table, start)
    box = BlackBox(referee, start)
    for t in range(200, 1400, 200):
        for given in (Edge(t, table.panel["pass"], 0), Edge(t + 0.1, table.panel["pass"], 1)):
            box.write(given)
            referee.take(given)
    box.save(out := io.StringIO(), referee.now)
    stamps = [int(line[1:]) / 1e6 for line in out.getvalue().splitlines() if line.startswith("#")]
    assert [t for t in stamps if t % 200 == 0] == [600, 800, 1000, 1200]

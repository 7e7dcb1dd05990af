"""What is sent after an absence, whatever has become of the journal meanwhile."""

import asyncio

import pytest

from firmware_host.journal import store
from firmware_host.outputs.mqtt.backlog import Backlog, Bookmark, load_bookmark, save_bookmark
from tests.journal.damage import keep, zero_the_page_of


def events(first, last, **fields):
    return [{"event": "turn_started", "seq": seq, **fields} for seq in range(first, last + 1)]


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "journal.sqlite"


def drain(backlog):
    async def batches():
        sent = []
        while batch := await backlog.batch():
            assert len(batch) <= 100
            backlog.acknowledge(batch)
            sent += batch
        return sent

    return asyncio.run(batches())


def test_what_memory_has_dropped_comes_from_the_journal(journal, caplog):
    keep(journal, events(1, 2500))
    backlog = Backlog(journal, sent=7, last=250)
    backlog.add(events(251, 2500))
    assert drain(backlog) == events(8, 2500)
    assert not caplog.text


def test_events_that_the_disk_refused_keep_their_place_and_their_mark(journal):
    keep(journal, events(1, 12))  # The disk came back, and took the first two of them after all.
    backlog = Backlog(journal, sent=0, last=10)
    backlog.add(events(11, 15, saved=False))
    assert drain(backlog) == events(1, 10) + events(11, 15, saved=False)


def test_an_event_found_on_disk_before_it_was_announced_is_sent_once(journal):
    keep(journal, events(1, 2))
    backlog = Backlog(journal, sent=0, last=2)
    assert drain(backlog) == events(1, 2)
    backlog.add(events(1, 3))
    assert drain(backlog) == events(3, 3)


def test_without_a_journal_the_latest_are_sent_and_the_loss_is_logged(caplog):
    backlog = Backlog(None, sent=0, last=0)
    backlog.add(events(1, 2030))
    assert drain(backlog) == events(31, 2030)
    assert "30 events were not sent" in caplog.text


def test_a_pruned_journal_sends_what_it_still_has(journal, caplog):
    keep(journal, events(50, 60))
    save_bookmark(journal, Bookmark.at(events(9, 9)[0]))
    assert drain(Backlog(journal, load_bookmark(journal, 60).seq, 60)) == events(50, 60)
    assert "40 events were not sent" in caplog.text


def test_an_unreadable_journal_does_not_stop_new_events(journal):
    journal.write_text("not a database" * 100)
    backlog = Backlog(journal, sent=0, last=5)
    backlog.add(events(6, 7))
    assert drain(backlog) == events(6, 7)


def test_a_bad_old_page_hides_no_later_events_and_repeats_no_earlier_ones(journal, caplog):
    keep(journal, events(1, 600, t=0))
    save_bookmark(journal, Bookmark.at(events(200, 200, t=0)[0]))
    zero_the_page_of(journal, 200)
    losses = []
    sent = drain(Backlog(journal, load_bookmark(journal, 600).seq, 600, losses.append))
    assert 200 < sent[0]["seq"] < 300
    assert sent == events(sent[0]["seq"], 600, t=0)
    assert f"to {sent[0]['seq'] - 1}" in losses[0]
    assert "events were not sent" in caplog.text


def test_turning_mqtt_on_does_not_publish_the_past(journal):
    keep(journal, events(1, 20))
    assert load_bookmark(journal, 20).seq == 20


@pytest.mark.parametrize("now_held", [0, 5, 30])
def test_a_journal_that_began_again_is_sent_from_its_start(journal, now_held):
    keep(journal, events(1, 20, t=1.5))
    save_bookmark(journal, Bookmark.at(events(10, 10, t=1.5)[0]))
    assert load_bookmark(journal, 20).seq == 10
    journal.unlink()
    keep(journal, events(1, now_held, t=2.5))
    assert load_bookmark(journal, now_held).seq == 0


def test_a_damaged_bookmark_repeats_rather_than_loses(journal):
    keep(journal, events(1, 20))
    store.beside(journal, ".mqtt").write_bytes(b'{"\xff\0')
    assert load_bookmark(journal, 20).seq == 0

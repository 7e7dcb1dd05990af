import pytest

from firmware_host.errors import UserError
from firmware_host.pi import find_chip, find_model
from tests import fake_pi
from tests.fake_pi import PI_3, PI_4, PI_5, ZERO_2

pi = fake_pi.pi


@pytest.mark.parametrize(
    ("revision", "name", "generation"),
    [(ZERO_2, "Zero2W", 3), (PI_3, "3B+", 3), (PI_4, "4B", 4), (PI_5, "5B", 5)],
)
def test_each_board_is_known(pi, revision, name, generation):
    pi.be(revision)
    board = find_model(pi.root)
    assert (board.name, board.generation) == (f"Raspberry Pi {name}", generation)


def test_the_device_tree_is_believed_first(pi):
    folder = pi.root / "proc/device-tree/system"
    folder.mkdir(parents=True)
    (folder / "linux,revision").write_bytes(PI_5.to_bytes(4))
    assert find_model(pi.root).generation == 5


@pytest.mark.parametrize("cpuinfo", ["model name\t: Some PC\n", "Revision\t: 0000\n"])
def test_another_computer_is_sent_to_the_simulator(pi, cpuinfo):
    pi.write("proc/cpuinfo", cpuinfo)
    with pytest.raises(UserError, match="tableref sim"):
        find_model(pi.root)


@pytest.mark.parametrize("label", ["pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835"])
def test_the_chip_is_found_by_label_under_any_number(pi, label):
    pi.write("dev/gpiochip2", "gpio-brcmstb@107d508500")
    pi.write("dev/gpiochip15", label)
    (pi.root / "dev/gpiochip1").symlink_to("gpiochip15")
    assert find_chip(root=pi.root).number == 15


def test_the_table_file_may_name_another_chip(pi):
    assert find_chip("raspberrypi-exp-gpio", pi.root).number == 0


def test_a_missing_chip_is_reported_with_those_that_are_there(pi):
    with pytest.raises(UserError, match="found: raspberrypi-exp-gpio, pinctrl-bcm2711"):
        find_chip("pinctrl-rp2", pi.root)


def test_a_forbidden_chip_points_to_the_group(pi, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("fcntl.ioctl", refuse)
    with pytest.raises(UserError, match=r"Permission denied.*adduser \$USER gpio"):
        find_chip(root=pi.root)

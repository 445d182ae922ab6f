import pytest

from workbench.progress import in_turn, listening, report, step


def test_an_items_progress_is_its_share_of_the_step():
    heard = []
    with listening(lambda *news: heard.append(news)), step("training"):
        for _ in in_turn("ab"):
            report(0.5)
        report(1)
    shares = [done for description, done in heard if description == "training"]
    assert shares == [0, 0, 0.25, 0.5, 0.75, 1]


def test_a_failed_step_leaves_no_name_or_share_behind():
    heard = []
    with listening(lambda *news: heard.append(news)), step("outer"):
        with pytest.raises(ZeroDivisionError), step("inner"):
            for number in in_turn([1, 0]):
                1 / number
        report(0.5)
        assert heard[-1] == ("outer", 0.5)

from workbench.records.hypothesis import Interval
from workbench.scoring.boundaries import boundary_errors


def test_only_phones_of_one_label_are_compared_and_a_shared_boundary_counts_once():
    truth = [("a", 0.1, 0.2), ("b", 0.2, 0.3), ("c", 0.3, 0.4), ("x", 0.4, 0.5), ("d", 0.6, 0.7)]
    found = [("a", 0.11, 0.18), ("b", 0.18, 0.3), ("k", 0.3, 0.55), ("d", 0.55, 0.72)]
    errors = boundary_errors(*([Interval(*row) for row in rows] for rows in (truth, found)))
    assert errors == ([10, -20, 0, -50, 20], 3)

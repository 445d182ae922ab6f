import numpy as np

from workbench.plots.classifiers import det_curve


def test_the_det_curve_of_tied_distances_is_the_line_of_chance():
    alarms, misses = det_curve(np.zeros(10), np.arange(10) < 3).lines[0].get_data()
    np.testing.assert_allclose(alarms + misses, 100)
    assert 50 in alarms

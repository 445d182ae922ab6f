import numpy as np
import pandas as pd

from workbench.plots.classifiers import det_curve


def test_the_det_curve_of_tied_distances_is_the_line_of_chance():
    alarms, misses = (
        det_curve(pd.DataFrame({"distance": 0.0, "own": np.arange(10) < 3})).lines[0].get_data()
    )
    np.testing.assert_allclose(alarms + misses, 100)
    assert 50 in alarms

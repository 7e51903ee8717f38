import subprocess
import sys

from helpers.journeys import hide, save_csv, travel
from helpers.osm import Sketch

SCRIPT = """
import sys, groundway as gw
from groundway.core.kernels import compile_kernels

def paths():
    gaps = gw.fill(sys.argv[1], gw.open_map(sys.argv[2])).gaps
    return [(path.lat.tolist(), path.lon.tolist(), path.confidence) for gap in gaps for path in gap.candidates]

plain = paths()
assert "numba" not in sys.modules
compile_kernels()
assert len(plain) > 1 and paths() == plain and "numba" in sys.modules
"""


def test_a_few_gaps_load_no_compiler_and_get_the_very_paths_that_compiled_kernels_give(tmp_path):
    rows = hide(travel(*[(3, 102), (503, 102), (503, 402), (3, 402)] * 2), (70, 150))
    files = save_csv(tmp_path / "laps.csv", rows), Sketch().grid().save(tmp_path / "grid.osm")
    subprocess.run([sys.executable, "-c", SCRIPT, *files], check=True)

"""The trajectory recovery benchmark: cases, runs, scores and reports."""

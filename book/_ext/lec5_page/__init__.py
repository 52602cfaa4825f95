"""The Python that runs in the published page's worker, beside lec5."""

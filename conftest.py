def pytest_collectstart(collector):
    # A picture's bytes vary with matplotlib's version. nbval still compares its text: alt text or reading.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("image/svg+xml",)

"""States -> findings: psychometrics, timeline, stages, groups."""

"""Making a set of cases from recorded tracks."""

"""What ways are like and what lies beside them: the features that wishes and hints are about."""

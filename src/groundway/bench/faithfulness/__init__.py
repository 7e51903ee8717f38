"""The faithfulness benchmark: does a model hold to a brief, and defend it against a false premise?"""

"""The GlobalTrace paper's model planner, and a model's choice among routes."""

from groundway.core.json_files import first_problem
from groundway.models.asking import UnusableReply, parse_reply

__all__ = ["UnusableReply", "first_problem", "parse_reply"]

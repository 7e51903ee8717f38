"""Language models: loading one, and stopping a reply that nobody waits for."""

from groundway.models.budget import TokenBudget, Usage
from groundway.models.chat import ChatModel, Message, OnText, PromptTooLong, Reply
from groundway.models.loading import load_model
from groundway.models.waiting import Cancelled, cancel_when

__all__ = [
    "Cancelled",
    "ChatModel",
    "Message",
    "OnText",
    "PromptTooLong",
    "Reply",
    "TokenBudget",
    "Usage",
    "cancel_when",
    "load_model",
]

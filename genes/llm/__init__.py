"""The configured model, and an agent made from it. pydantic-ai loads on the first call, not on import.

    require_ready()                                # raises a Refused that says what to set or install
    client = Client(Budget())                      # budget.stop.set() from any thread ends a call at once
    verdict = client.ask(Verdict, "instructions", "prompt")      # Verdict is a pydantic model
    transcript = run_agent(client, "the task", skill=folder)     # skill=None runs without one

Every call blocks, touches no database, and may be made from several threads.
"""

from genes.llm.agent import Transcript, run_agent
from genes.llm.budget import Budget, OverBudget, Stopped, Usage
from genes.llm.client import BadAnswer, Client, ModelFault, ModelNotConfigured, missing_setup, require_ready

__all__ = [
    "BadAnswer",
    "Budget",
    "Client",
    "ModelFault",
    "ModelNotConfigured",
    "OverBudget",
    "Stopped",
    "Transcript",
    "Usage",
    "missing_setup",
    "require_ready",
    "run_agent",
]

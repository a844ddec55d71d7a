from skills.models.arm import Arm
from skills.models.content import Blob, PurgedCommit, Snapshot
from skills.models.feed import Feed
from skills.models.project import Member, Project
from skills.models.repository import Repository
from skills.models.sign_in import SignInAttempt
from skills.models.skill import Skill
from skills.models.token import Token

__all__ = [
    "Arm",
    "Blob",
    "Feed",
    "Member",
    "Project",
    "PurgedCommit",
    "Repository",
    "SignInAttempt",
    "Skill",
    "Snapshot",
    "Token",
]

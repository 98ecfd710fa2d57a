"""The agent bridge for any asyncio host. `openclaw` has the same under its older names."""

from openbiliclaw.integrations.openclaw import OpenClawAdapter as AgentAdapter
from openbiliclaw.integrations.openclaw import OpenClawAdapterServices as AgentAdapterServices
from openbiliclaw.integrations.openclaw import OpenClawSkillDescriptor as AgentSkillDescriptor
from openbiliclaw.integrations.openclaw import build_openclaw_adapter as build_agent_adapter
from openbiliclaw.integrations.openclaw import build_openclaw_adapter_services as build_agent_adapter_services
from openbiliclaw.integrations.openclaw import build_openclaw_skills as build_agent_skills

__all__ = [
    "AgentAdapter",
    "AgentAdapterServices",
    "AgentSkillDescriptor",
    "build_agent_adapter",
    "build_agent_adapter_services",
    "build_agent_skills",
]

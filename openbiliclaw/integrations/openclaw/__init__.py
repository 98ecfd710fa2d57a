"""The agent bridge for an asyncio host. The names load when first used, so that `cli` starts without them."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gateway.bridge.answers import (
        ActivityFeedItem,
        ActivityFeedResponse,
        AvoidanceProbeFeedbackResponse,
        AvoidanceProbeItem,
        AvoidanceProbeResponse,
        CapabilitiesResponse,
        ChatHistoryResponse,
        ChatResponse,
        ChatTurnItem,
        DelightFeedbackResponse,
        DelightItem,
        DelightResponse,
        FeedbackResponse,
        InterestProbeFeedbackResponse,
        InterestProbeItem,
        InterestProbeResponse,
        PlatformAvailabilityResponse,
        ProfileEditResponse,
        ProfileEditStateResponse,
        ProfileResponse,
        RecommendationItem,
        RecommendationResponse,
        RuntimeStatusResponse,
        SavedItemResponse,
        SavedListResponse,
        SavedRemoveResponse,
        SavedRow,
        SavedSyncItem,
        SavedSyncResponse,
        SyncAccountResponse,
    )
    from openbiliclaw.integrations.openclaw.adapter import OpenClawAdapter, build_openclaw_adapter
    from openbiliclaw.integrations.openclaw.descriptors import OpenClawSkillDescriptor, build_openclaw_skills
    from openbiliclaw.integrations.openclaw.errors import (
        AdapterInitializationError,
        AdapterOperationError,
        AdapterValidationError,
        OpenClawAdapterError,
    )
    from openbiliclaw.integrations.openclaw.requests import (
        AvoidanceProbeFeedbackRequest,
        ChatRequest,
        DelightFeedbackRequest,
        FeedbackRequest,
        InterestProbeFeedbackRequest,
        ProfileEditRequest,
        SavedItemRequest,
        SavedRemoveRequest,
        SavedSyncRequest,
    )
    from openbiliclaw.integrations.openclaw.services import (
        OpenClawAdapterServices,
        build_openclaw_adapter_services,
    )

__all__ = [
    "ActivityFeedItem",
    "ActivityFeedResponse",
    "AdapterInitializationError",
    "AdapterOperationError",
    "AdapterValidationError",
    "AvoidanceProbeFeedbackRequest",
    "AvoidanceProbeFeedbackResponse",
    "AvoidanceProbeItem",
    "AvoidanceProbeResponse",
    "CapabilitiesResponse",
    "ChatHistoryResponse",
    "ChatRequest",
    "ChatResponse",
    "ChatTurnItem",
    "DelightFeedbackRequest",
    "DelightFeedbackResponse",
    "DelightItem",
    "DelightResponse",
    "FeedbackRequest",
    "FeedbackResponse",
    "InterestProbeFeedbackRequest",
    "InterestProbeFeedbackResponse",
    "InterestProbeItem",
    "InterestProbeResponse",
    "OpenClawAdapter",
    "OpenClawAdapterError",
    "OpenClawAdapterServices",
    "OpenClawSkillDescriptor",
    "PlatformAvailabilityResponse",
    "ProfileEditRequest",
    "ProfileEditResponse",
    "ProfileEditStateResponse",
    "ProfileResponse",
    "RecommendationItem",
    "RecommendationResponse",
    "RuntimeStatusResponse",
    "SavedItemRequest",
    "SavedItemResponse",
    "SavedListResponse",
    "SavedRemoveRequest",
    "SavedRemoveResponse",
    "SavedRow",
    "SavedSyncItem",
    "SavedSyncRequest",
    "SavedSyncResponse",
    "SyncAccountResponse",
    "build_openclaw_adapter",
    "build_openclaw_adapter_services",
    "build_openclaw_skills",
]

_OWN_MODULES = ("errors", "requests", "services", "adapter", "descriptors")


def __getattr__(name: str) -> object:
    if name in __all__:
        for path in ("gateway.bridge.answers", *(f"{__name__}.{module}" for module in _OWN_MODULES)):
            if hasattr(module := importlib.import_module(path), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

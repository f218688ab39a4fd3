"""The repaired design at the size of PORTAL's machine, as PortalJudge.tla offers it."""

from contextlib import AbstractContextManager

from realmcheck.conformance import designs
from realmcheck.conformance.portal import layout
from realmcheck.engines.stepper import Stepper
from realmcheck.formats.values import set_of

# What coverage is counted against: every action, with each way in which the model refuses it.
REFUSALS = {
    "READ": "fault",
    "WRITE": "fault",
    "SUBMIT": "fault",
    "DMA_ISSUE": "unmapped gpc",
    "DMA_LAND": "",
    "REALM_CREATE": "vmid_used",
    "REALM_DESTROY": "running has_memory has_device",
    "RMI_CREATE_Q": "has_queue no_system_realm",
    "REC_ENTER": "run_page",
    "REC_EXIT": "",
    "SECURE_INTERRUPT": "",
    "SECURE_RETURN": "",
    "SECURE_DELEGATE": "not_memory gran_gpt",
    "SECURE_UNDELEGATE": "not_memory gran_gpt",
    "DATA_CREATE": "not_memory granule_state gran_gpt",
    "DATA_DESTROY": "granule_state system_realm mapped_for_dma",
    "MAP_UNPROTECTED": "mapped region",
    "UNMAP_UNPROTECTED": "unmapped",
    "RSI_SET_PORTAL": "no_queue queue_full not_own_page shared mapped_for_dma",
    "RSI_MAP_REQUEST": "no_queue queue_full",
    "QUEUE_WRITE": "fault",
    "HOST_MAP": "queue_full",
    "HOST_UNMAP": "unmapped",
    "HOST_BYPASS": "bypass assigned",
    "SYSTEM_CHECK": "not_owner region mapped_elsewhere",
    "SYSTEM_MAP": "",
    "RSI_ATTACH_DEV": "taken measurement no_queue",
    "RMI_ATTACH_DEV": "not_asked address taken granule_state shared mapped_for_dma",
    "RMI_DETACH_DEV": "state",
    "RSI_DEV_MNG_ATTACH": "no_queue free holder busy",
    "RSI_DEV_MNG_DETACH": "state not_holder",
    "STREAM_BREAK": "",
    "SMMU_SYNC": "",
    "DEVICE_RESET": "",
    "STREAM_SWITCH": "",
    "RSI_DEV_MNG_DONE": "state not_system_realm",
}
CONDITIONS = designs.conditions_in(REFUSALS)


def started(*, brief: bool = True) -> AbstractContextManager[Stepper]:
    size = {
        "Realms": layout.REALMS,
        "Pages": set_of(layout.PAGES),
        "Devices": set_of(layout.DEVICES),
        "QueueLength": layout.QUEUE_LENGTH,
    }
    return designs.repaired("PortalJudge", size, brief=brief)

"""The settings form of the DSH plugin: which fields it reads, with its defaults, and sends back."""

JOBS = ("soul", "discovery", "recommendation", "evaluation")
_TEXTS = ("provider_type", "api_key", "model", "base_url", "auth_mode", "api_flavor", "reasoning_effort")


def instance(**read):
    return {key: read.get(key, "") for key in ("name", *_TEXTS)} | {
        "enabled": read.get("enabled", True),
        "num_ctx": read.get("num_ctx", 0),
    }


def form_for(config):
    llm, discovery, scheduler = config["llm"], config["discovery"], config["scheduler"]
    return {
        "language": config["language"],
        "data_dir": config["data_dir"],
        "llm": {
            "routing_version": 2,
            "instances": {name.lower(): instance(name=name, **one) for name, one in llm["instances"].items()},
            "default_chain": [name.lower() for name in llm["default_chain"]],
            "routes": {
                job: llm["routes"][job] | {"chain": [name.lower() for name in llm["routes"][job]["chain"]]}
                for job in JOBS
            },
            "concurrency": 4,
            "timeout": 1200,
            "embedding": llm["embedding"] | {"similarity_threshold": 0.82, "fallback_enabled": False},
        },
        "storage": {"db_path": config["storage"]["db_path"]},
        "network": {key: config["network"][key] for key in ("mode", "proxy")},
        "saved_sync": dict(config["saved_sync"]),
        "discovery": {
            key: discovery[key] for key in ("multimodal_evaluation_enabled", "keyword_generation_mode")
        }
        | {"danmaku_enabled": False, "keyframe_max_frames": 4},
        "scheduler": {key: scheduler[key] for key in ("enabled", "pool_target_count")}
        | {"discovery_limit": 30, "auto_update_enabled": False},
        "logging": config["logging"] | {"level": "INFO", "backup_count": 1},
    }

"""Files and values: manifests, traces, logs and results."""

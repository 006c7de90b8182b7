"""HTTP: routes, wire schemas, limits and telemetry."""

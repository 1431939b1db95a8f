// promptfoo reports that its telemetry is off, even then. The workload itself fetches nothing.
globalThis.fetch = () => Promise.resolve(new Response(null, { status: 204 }));

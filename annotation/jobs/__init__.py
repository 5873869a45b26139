"""Background work: `kinds` lists it, `queue` asks for it, `runner` does one job, `worker` keeps them coming."""

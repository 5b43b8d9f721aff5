services:
  bayes-boundary:
    build: ..
    ports: ["127.0.0.1:8000:8000"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    cpus: 2
    mem_limit: 6g
    stop_grace_period: 150s  # over the 146 s that draining may take
    restart: unless-stopped

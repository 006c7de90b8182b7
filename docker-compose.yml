services:
  tokenserve:
    build: .
    image: tokenserve
    command: [serve, /tokenizers, --watch]
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - ./tokenizers_cfg:/tokenizers:ro
    read_only: true
    tmpfs: [/tmp] # for Hub downloads, and the metrics of several workers
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 4g
    stop_grace_period: 40s
    restart: unless-stopped

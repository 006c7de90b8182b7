# Start a server on a free loopback port and check its answers.
TOKENSERVE_PORT=$(python3 -c 'import socket
print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
export TOKENSERVE_PORT
url=http://127.0.0.1:$TOKENSERVE_PORT

start_service() {
  setsid "$@" &
  service=$!
  trap stop_service EXIT
  for _ in {1..300}; do
    curl --silent --fail --output /dev/null "$url/ready" && return
    kill -0 "$service"
    sleep 1
  done
  echo "the service was never ready" >&2
  return 1
}

stop_service() {
  trap - EXIT
  kill -- "-$service"
  wait "$service" || true
}

check_samples() {
  encodes arithmetic '12+34=46' '[22,4,65,16,82,0]'
  encodes selfies '[C][=O][Xe]' '[1,52,34,0,2]'
  encodes quantum 'a<|quantum|>' '[229,153,132,100,1,0]'
  encodes patch '[PATCH_START]hi' '[21,128,129]'
}

encodes() {
  local answer
  answer=$(curl --silent "$url/encode" --data "{\"tokenizer\": \"$1\", \"text\": \"$2\"}")
  echo "$answer"
  jq --exit-status ".ids == [$3]" <<<"$answer" >/dev/null
}

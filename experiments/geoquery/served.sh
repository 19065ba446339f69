#!/usr/bin/env bash
# Scores a GGUF export in a real server, with the run's own environment as the grader.
#
#   served.sh llama-server|ollama RUN EXPORT [flags of eval] > episodes.jsonl
#
# THREADS (1) and PORT (8791) may be set. The server listens on loopback, and ends with this script.
set -euo pipefail
server=$1 run=$2 export=$3
shift 3
threads=${THREADS:-1} address=127.0.0.1:${PORT:-8791} scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -r "$scratch"' EXIT

wait_for() {
  curl --fail --silent --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors "http://$address/$1" >/dev/null ||
    { tail "$scratch/log" >&2; exit 1; }
}

case $server in
llama-server)
  llama-server -m "$export/model.gguf" --jinja --ctx-size 2048 --n-predict 96 --parallel 1 --cache-ram 0 \
    --threads "$threads" --host "${address%:*}" --port "${address#*:}" >"$scratch/log" 2>&1 &
  wait_for health
  ;;
ollama)
  export OLLAMA_HOST=$address OLLAMA_MODELS=$scratch/models OLLAMA_NO_CLOUD=1
  HOME=$scratch ollama serve >"$scratch/log" 2>&1 &
  wait_for api/version
  ollama create exported -f "$export/Modelfile" >>"$scratch/log" 2>&1
  printf 'FROM exported\nPARAMETER num_thread %s\n' "$threads" >"$scratch/Modelfile"
  ollama create agent -f "$scratch/Modelfile" >>"$scratch/log" 2>&1
  ;;
*)
  echo "Name llama-server or ollama, not $server." >&2
  exit 2
  ;;
esac

node "$(dirname "$0")/../../bin/rehearse.js" eval --run "$run" --endpoint --episodes --json --set eval.testTasks=50 \
  --set "endpoint.url=http://$address/v1" --set endpoint.model=agent --set endpoint.concurrency=1 "$@"

# Sourced by run and real. Engines are installed outside the checkout, once.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=${STREAMGAUGE_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/streamgauge/ci}
mkdir -p "$tools"
export STREAMGAUGE_CI_TOOLS=$tools
model=HuggingFaceTB/SmolLM2-135M-Instruct

# No dependency may report usage, probe for its public address or download a Python.
export VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 VLLM_HOST_IP=127.0.0.1
export DJL_OFFLINE=true UV_PYTHON_DOWNLOADS=never UV_NATIVE_TLS=1

# once NAME: runs install_NAME unless it has already finished.
once() {
  if [ ! -e "$tools/$1.installed" ]; then
    rm -rf "${tools:?}/$1"
    "install_$1"
    touch "$tools/$1.installed"
  fi
}

install_uv() {
  python3 -m pip install --quiet --target "$tools/uv" uv
}

# debian_packages PACKAGE...
debian_packages() {
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# python_env NAME REQUIREMENT...
python_env() {
  once uv
  "$tools/uv/bin/uv" venv --quiet --clear "$tools/$1"
  "$tools/uv/bin/uv" pip install --quiet --python "$tools/$1/bin/python" "${@:2}"
}

# conda_env NAME PACKAGE...
conda_env() {
  command -v micromamba >/dev/null || { echo "error: install micromamba, which fetches $1" >&2; exit 2; }
  micromamba create --quiet --yes --prefix "$tools/$1" -c conda-forge "${@:2}"
}

install_gradle() {
  conda_env gradle gradle=9.3.1
}

install_llama() {
  conda_env llama 'llama.cpp=9222=cpu*'
}

install_gguf() {
  python_env gguf gguf numpy huggingface_hub
  "$tools/gguf/bin/python" .ci/tools/to_gguf.py "$model" "$tools/gguf/smol.gguf"
}

# tagged TAGS MODULE: runs only the tests with these JUnit tags, which a plain build leaves out.
tagged() {
  mvn -B -Dquick -Dgroups="$1" -DexcludedGroups=none -pl "$2" -am test
}

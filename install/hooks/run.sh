# The plugin's hooks: runs the program named by $1, or says once how to get it. Never fails a turn.

# A client started from a desktop icon may lack the folders that installers use.
PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin
command -v "$1" >/dev/null && exec "$1"

told=${CLAUDE_PLUGIN_DATA:-$HOME/.wrapup}/told-programs-missing
if [ "$1" = wrapup-session-start ] && [ ! -e "$told" ]; then
    echo '{"systemMessage": "wrapup: sessions are not being kept, because its programs are not installed. In a clone of wrapup, run: cargo install --locked --path ."}'
    { mkdir -p "${told%/*}" && touch "$told"; } 2>/dev/null
fi
exit 0

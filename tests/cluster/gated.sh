# An external model that a test can hold in the middle of a fold: sh gated.sh GATE [VERSION]
gate=$1
echo "{\"protocol\": 1, \"version\": \"${2:-1}\"}" > "$LINKFOLD_FOLDER/program.json"
[ "$LINKFOLD_ACTION" = declare ] && exit

echo "$CUDA_VISIBLE_DEVICES" >> "$gate.started"
while [ -e "$gate.closed" ]; do sleep 0.02; done

# The first fold that it sees, and only that one, runs the commands in GATE.trouble.
if [ -e "$gate.trouble" ]; then
    [ -e "$gate.links" ] || cp "$LINKFOLD_FOLDER/links.npy" "$gate.links"
    cmp -s "$gate.links" "$LINKFOLD_FOLDER/links.npy" && . "./$gate.trouble"
fi
cp scores.npy "$LINKFOLD_FOLDER/scores.npy"
echo >> "$gate.finished"

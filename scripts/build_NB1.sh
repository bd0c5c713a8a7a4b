#!/bin/sh
# The Bernoulli Naive Bayes learner of LING572's third homework. Accuracies go to standard output.
if [ "$#" -ne 6 ]; then
    echo "usage: $0 training_data test_data prior_delta cond_prob_delta model_file sys_output" >&2
    exit 2
fi
wsd=$(command -v wsd) || wsd=$(dirname "$0")/run
exec "$wsd" classify --method bernoulli --prior-delta="$3" --delta="$4" \
    --model-file="$5" --sys-output="$6" -- "$1" "$2"

title: slpn-spacy
description: >
  Train, evaluate, package and install `en_slpn`: named entity recognition that knows when it is
  wrong. To change a var: `weasel run all . --vars.method slpn`.

vars:
  # mit_restaurant, mit_movie_simple, mit_movie_complex, wnut17, wikigold, sample, or a path
  dataset: mit_restaurant
  # The name of a file in configs/
  method: slpn_plus
  encoder: sentence-transformers/all-MiniLM-L6-v2
  # default (the paper's labels), none, labels such as Price,Hours, or a count of rarest labels
  leave_out: default
  seed: 0
  gpu: -1
  # For `reproduce`
  seeds: "0,1,2"

workflows:
  all: [fetch, convert, split, train, evaluate, visualise, package, install]

# A step's receipt holds the digests of what it wrote: see scripts/receipts.py. The receipt of
# `fetch` also holds a digest of the code.
commands:
  - name: fetch
    help: Get and verify the corpus, into assets/<dataset>/
    script: ['python -m scripts.step workflow fetch "${vars.dataset}"']
    outputs: [training/.receipts/fetch.json, training/.receipts/environment.json]
    no_skip: true

  - name: convert
    help: Pool the corpus's files into corpus/<dataset>/all.spacy
    script: [python -m scripts.step workflow convert]
    deps: [training/.receipts/fetch.json]
    outputs: [training/.receipts/convert.json]

  - name: split
    help: Leave labels out, and write corpus/<dataset>/{train,dev,test}.spacy
    script: ['python -m scripts.step workflow split "--leave-out=${vars.leave_out}" --seed=${vars.seed}']
    deps: [training/.receipts/fetch.json, training/.receipts/convert.json]
    outputs: [training/.receipts/split.json]

  - name: train
    help: Train and calibrate training/<dataset>/<method>/
    script:
      - 'python -m scripts.step workflow train "${vars.method}" "${vars.encoder}" --seed=${vars.seed} --gpu=${vars.gpu}'
    deps: [training/.receipts/fetch.json, training/.receipts/split.json, "configs/${vars.method}.cfg"]
    outputs: [training/.receipts/train.json]

  - name: evaluate
    help: Score the test split, into metrics/<dataset>/<method>.{json,html}
    script: ["python -m scripts.step workflow evaluate --gpu=${vars.gpu}"]
    deps: [training/.receipts/fetch.json, training/.receipts/split.json, training/.receipts/train.json]
    outputs: [training/.receipts/evaluate.json]

  - name: visualise
    help: Show test sentences in displaCy, in metrics/<dataset>/<method>-entities.html
    script: [python -m scripts.step workflow visualise]
    deps: [training/.receipts/fetch.json, training/.receipts/split.json, training/.receipts/train.json]
    outputs: [training/.receipts/visualise.json]

  - name: package
    help: Build the wheel of en_slpn (en_slpn_demo for the sample), in packages/
    script: [python -m scripts.step workflow package]
    deps: [training/.receipts/fetch.json, training/.receipts/train.json, training/.receipts/evaluate.json]
    outputs: [training/.receipts/package.json]

  - name: install
    help: Install that wheel
    script: [python -m scripts.step workflow install]
    deps: [training/.receipts/package.json, training/.receipts/environment.json]
    outputs: [training/.receipts/install.json]

  - name: reproduce
    help: Run every method on the three MIT corpora, and write the tables of docs/results.md
    script:
      - 'python -m scripts.step reproduce "--seeds=${vars.seeds}" "--encoder=${vars.encoder}" --gpu=${vars.gpu}'
    no_skip: true

  - name: benchmark
    help: Measure speed and memory beside the peers, and write the tables of docs/speed.md
    script: ['python -m scripts.step benchmark "--encoder=${vars.encoder}"']
    no_skip: true

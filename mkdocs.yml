site_name: Hopcast
site_dir: build/manual
strict: true
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
extra_css: [manual.css]
nav:
  - index.md
  - Tutorials:
      - tutorials/researcher.md
      - tutorials/cluster.md
      - tutorials/buyer.md
      - tutorials/administrator.md
      - tutorials/gpu.md
  - How to do a job:
      - installing.md
      - upgrading.md
      - calibration.md
      - sweeps.md
      - applications.md
      - traces.md
      - explain.md
      - tuning.md
      - own-collectives.md
  - How the model works:
      - messages.md
      - collectives.md
      - one-sided.md
      - nodes.md
      - fabrics.md
      - packets.md
      - wide-area.md
      - gpus.md
      - intervals.md
      - accuracy.md
      - published.md
      - performance.md
      - limits.md
  - Reference:
      - glossary.md
      - scenarios.md
      - reference.md
      - presets.md
      - measurements.md
      - python.md
      - library.md
      - architecture.md
      - development.md

site_name: realmcheck
site_dir: realmcheck-out/manual
use_directory_urls: false
# No page loads anything from elsewhere.
theme:
  name: mkdocs
  highlightjs: false
hooks:
  - scripts/manual.py
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start: index.md
  - Test my firmware:
      - "Tutorial: catch a defect": tutorial-firmware.md
      - Firmware images: images.md
      - Conformance: conformance.md
      - What the judge requires: specification.md
      - RMM 2.0: rmm2-conformance.md
      - Device assignment: devices-conformance.md
      - Targets: targets.md
      - The RMM 2.0 firmware: rmm2-firmware.md
      - Porting: porting.md
      - Devices in the kit: devices-kit.md
      - Races: races.md
      - Fuzzing: fuzzing.md
      - In CI: ci.md
  - Check my design:
      - "Tutorial: find and fix a leak": tutorial-design.md
      - From attack to proof to firmware: extending.md
      - Hunting: hunt.md
      - Proofs: proofs.md
      - What a design can give: designs.md
  - Learn why CCA is safe:
      - "Tutorial: steal a secret": tutorial-attack.md
      - The models: models.md
      - RMM 2.0: rmm2.md
      - Devices in RMM 2.0: rmm2-devices.md
      - Exploring: explore.md
      - The hardware's rules: arch.md
  - Findings:
      - TF-RMM: tf-rmm.md
      - TF-RMM's device commands: tf-rmm-devices.md
      - PORTAL: portal.md
      - PORTAL's firmware: portal-firmware.md
      - PORTAL and RMM 2.0: portal-and-rmm2.md
      - NanoZone: nanozone.md
      - NanoZone's firmware: nanozone-firmware.md
      - OpenCCA: opencca.md
  - Reference:
      - Installing: install.md
      - Commands: commands.md
      - Every option: options.md
      - Logs and traces: logs.md
      - Glossary: glossary.md
  - Contributing:
      - Architecture: architecture.md
      - How good the suite is: mutation.md
      - Performance: performance.md

# Each target sets up what it needs. python3, make and a C++ compiler must be there already.

PYTHON ?= python3
NET    ?= out/network.npz
OUT    ?= out
ARGS   ?=

BIN   := .venv/bin
LINKS := $(addprefix hopfab/,analog golden hdl toolchain)
READY := .venv/.ready $(LINKS)

.PHONY: setup demo verilog spice regress test lint bench

setup: $(READY)  ## install hopfab, editable, in .venv

demo: $(READY)  ## from the example's pictures to verified Verilog and SPICE, in OUT
	$(BIN)/hopfab build examples/patterns -o "$(OUT)" $(ARGS)

verilog spice: $(READY) $(filter out/network.npz,$(NET))  ## the files of NET, in OUT
	$(BIN)/hopfab $@ "$(NET)" -o "$(OUT)/$@" $(ARGS)

regress: $(READY) $(filter out/network.npz,$(NET))  ## the hardware of NET against its golden model
	$(BIN)/hopfab verify "$(NET)" --evidence "$(OUT)" $(ARGS)

test: $(READY)
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy hopfab

bench: $(READY) .venv/.peers  ## time every command at three sizes; ARGS names some, or adds --long
	$(BIN)/python benchmarks/commands.py $(ARGS)

out/network.npz: | $(READY)
	$(BIN)/hopfab store examples/patterns -o $@

.venv/.ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv/.peers: .venv/.ready
	$(BIN)/python -m pip install --quiet dwave-samplers==1.8.0
	touch $@

# Editors and mypy see the packages where they are installed: under hopfab.
$(LINKS):
	ln -s ../$(@F) $@

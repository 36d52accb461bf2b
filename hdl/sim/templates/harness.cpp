// The clock of harness.v, under Verilator.
#include "Vhopfab_harness.h"

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.traceEverOn(true);
  Vhopfab_harness harness{&context};
  for (harness.clk = 0; !context.gotFinish(); harness.clk = !harness.clk) {
    harness.eval();
    context.timeInc(5);
  }
  harness.final();
}

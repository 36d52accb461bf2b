// Feeds the player from script.hex, and writes what it reports to events.hex.
`ifdef VERILATOR
module hopfab_harness (input clk);
`else
module hopfab_harness;
  reg clk = 0;
  always #5 clk = ~clk;
`endif
  reg [63:0] instruction, upcoming;
  wire [127:0] happened;
  wire next, eventful, halt;
  integer script, events, found;

  hopfab_bench bench (
      .clk(clk), .rst(1'b0), .instruction(instruction), .next(next),
      .happened(happened), .eventful(eventful), .halt(halt));

  initial begin
    script = $fopen("script.hex", "r");
    events = $fopen("events.hex", "w");
    found = $fscanf(script, "%h", upcoming);
    instruction = upcoming;
    if ($test$plusargs("vcd")) begin
      $dumpfile("waves.vcd");
      $dumpvars(0, bench);
    end
  end

  always @(posedge clk) begin
    if (eventful !== 1'b0) $fwrite(events, "%h", happened);
    if (halt !== 1'b0 || next === 1'bx) begin
      $fclose(events);
      $finish;
    end
    if (next) begin
      found = $fscanf(script, "%h", upcoming);
      if (found == 1) instruction <= upcoming;
    end
  end
endmodule

// Feeds the player from script.hex, and writes what it reports to events.hex.
// With +first= and +last=, it saves the waveforms of those clocks, and ends at the last.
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
  wire [31:0] clock = happened[31:0];
  integer script, events, found;
  reg traced;
  reg [31:0] first, last;

  hopfab_bench bench (
      .clk(clk), .rst(1'b0), .instruction(instruction), .next(next),
      .happened(happened), .eventful(eventful), .halt(halt));

  initial begin
    script = $fopen("script.hex", "r");
    events = $fopen("events.hex", "w");
    found = $fscanf(script, "%h", upcoming);
    instruction = upcoming;
    traced = $value$plusargs("first=%d", first) && $value$plusargs("last=%d", last);
  end

  always @(posedge clk) begin
    if (eventful !== 1'b0) $fwrite(events, "%h", happened);
    if (traced && clock == first) begin
      $dumpfile("waves.vcd");
      $dumpvars(0, bench);
    end
    if (halt !== 1'b0 || next === 1'bx || traced && clock == last) begin
      $fclose(events);
      $finish;
    end
    if (next) begin
      found = $fscanf(script, "%h", upcoming);
      if (found == 1) instruction <= upcoming;
    end
  end
endmodule

// The instructions of PTX that the simulator knows, and does not run.
#include "sim/ptx/compile/families.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

[[noreturn]] void needs_tensor_cores(Decoder& /*decoder*/) {
  Decoder::refuse("needs tensor cores, and the simulator has none");
}
[[noreturn]] void needs_cluster(const Decoder& /*decoder*/) {
  Decoder::refuse("needs a cluster, and the simulator has none");
}
[[noreturn]] void needs_bulk_copy(const Decoder& /*decoder*/) {
  Decoder::refuse("is part of bulk copies, and the simulator has none");
}

}  // namespace

void refuse_by_modifier(const Decoder& decoder) {
  if (decoder.has("bulk") || decoder.has("tensormap") || decoder.has("expect_tx") ||
      decoder.has("complete_tx")) {
    needs_bulk_copy(decoder);
  }
  if (decoder.has("shared::cluster") || (decoder.opcode() == "barrier" && decoder.has("cluster")))
    needs_cluster(decoder);
}

void add_refused(Opcodes& opcodes) {
  for (const char* name :
       {"mma", "wmma", "wgmma", "tcgen05", "ldmatrix", "stmatrix", "movmatrix"}) {
    opcodes[name] = needs_tensor_cores;
  }
  for (const char* name : {"mapa", "getctarank", "clusterlaunchcontrol"}) {
    opcodes[name] = [](Decoder& decoder) { needs_cluster(decoder); };
  }
  opcodes["tensormap"] = [](Decoder& decoder) { needs_bulk_copy(decoder); };
  for (const char* name : {"brkpt", "pmevent", "setmaxnreg", "multimem", "istypep", "txq", "suq",
                           "sured", "vmad", "vset"}) {
    opcodes[name] = [](Decoder&) { Decoder::refuse("the simulator does not run"); };
  }
}

}  // namespace cudaload::sim::ptx::compile

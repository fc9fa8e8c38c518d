#include "ddr/anchor.h"
#include "jit/compiler.h"
#include "vm/launcher/launcher.h"

int main(int argc, char** argv) { vm::launch(argc, argv, jit::createCompiler, ddr::anchor.blobBytes()); }

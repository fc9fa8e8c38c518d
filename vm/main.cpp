#include "ddr/anchor.h"
#include "vm/launcher/launcher.h"

int main(int argc, char** argv) { vm::launch(argc, argv, nullptr, ddr::anchor.blobBytes()); }

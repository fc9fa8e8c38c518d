/* An agent with one fault, which the build chooses. It cannot include vitrine/agent.h, since that would stamp it. */
int vitrineAgentLoad(const void* vm, const char* options) { return 8; }
#ifndef NO_UNLOAD
void vitrineAgentUnload(const void* vm) {}
#endif
#ifdef VERSION
unsigned vitrineAgentVersion = VERSION;
#endif

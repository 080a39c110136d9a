seriatim_example(prove_embedded SOURCES embed.cpp LINK seriatim::prove)

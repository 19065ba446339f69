# One process for each GPU of this machine, each with a whole copy of the model. This config has not been run.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 8 # or --num_processes N
mixed_precision: bf16

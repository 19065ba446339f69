# Two machines of eight GPUs, each GPU with a whole copy of the model. This config has not been run.
# Launch it on each machine, with --machine_rank N and with --main_process_ip set to the address of machine 0.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 16 # on all machines together
main_process_port: 29500
rdzv_backend: static
same_network: true
mixed_precision: bf16

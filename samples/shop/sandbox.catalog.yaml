# A workspace: a sandbox with one customer's orders and no real name or address, and a batch that keeps everything fresh.
#
#   tidemark populate support --dry-run              each table's rows, and why they are in
#   tidemark populate support --param customer=12    fill it for another customer
#   tidemark query "select * from support.customers"
#   tidemark batch run nightly                       load, merge and populate now

settings:
  # For real data, leave out the default, and set MASK_SECRET in .env.
  maskSecret: ${MASK_SECRET:-only for the sample shop}

workspaces:
  support:
    purpose: Reproduce a customer's problem
    schemas:
      support: # created in the target, with keys, indexes and defaults
        shop: [public.customers, public.orders, public.order_lines, public.products]
    # Starts from one customer, and takes their orders, the lines of those, and the products that the lines need.
    subset: true
    tableFilters:
      - { filter: id = $customer, tables: [customers] }
    parameters:
      customer: 7
    masks:
      customers.name: name
      customers.email: email

batches:
  nightly:
    schedule: 0 2 * * * # for tidemark schedule
    timezone: Europe/Berlin
    steps:
      - load: [shop]
      - merge: [tracking]
      - populate: support

function normalPlate(plate) {
  return plate.replace(/[\s-]/g, '').toUpperCase()
}

export function hasPermit(permits, plate, today) {
  return permits.some((permit) => normalPlate(permit.plate) === normalPlate(plate) && permit.lastDay >= today)
}

export const TARIFF = { freeMinutes: 15, centsPerHour: 250, dailyCapCents: 1800 }
